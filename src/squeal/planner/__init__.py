"""The query planner. It turns SQL and the relations' declarations into steps, and touches neither network nor store.

A relation such as `page` cannot be scanned: it needs values for its defining columns. In the literature that is a
*binding pattern*, or limited access pattern (`signature.Access`). The planner finds those values by *sideways
information passing*: from constants, and from the sources that the relation is joined with (`context`, `binding`).
It writes a *demand query* for them (`demand`), which plays the part of a *magic set*. The engine runs that query and
fills just the matching rows, which is a *semi-join reduction*: the relation shrinks, and the answer stays the same.

`plan.make_plan` lists the passes in their running order.
"""
