// The first two rules conflict, so both become strict: nobody is both.
signature
  quaker, soldier, pacifist, armed

conditionals
pacifists{
  (pacifist | quaker, soldier),
  (!pacifist | quaker, soldier),
  (pacifist | quaker),
  (armed | soldier)
}
