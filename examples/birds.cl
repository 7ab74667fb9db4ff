signature
  b, p, f, w

conditionals
birds{
  (f | b),    // birds fly
  (b | p),    // penguins are birds
  (!f | p),   // penguins do not fly
  (w | b)     // birds have wings
}
