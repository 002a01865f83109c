def column(page, name, table=None):
    return (page.get_by_role("group", name=table) if table else page).locator(f"td[data-column={name}]")
