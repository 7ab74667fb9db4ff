"""c-revision (Kern-Isberner): each conditional moves the worlds that verify or falsify it.

`request` reads what the user asks for, `settling` finds one minimal vector of impacts from ranks
alone, and `pareto` finds all the others.
"""
