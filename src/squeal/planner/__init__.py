"""SQL and declarations in, steps out. Nothing here touches the network or the store.

`plan.make_plan` lists the passes in their running order.
"""
