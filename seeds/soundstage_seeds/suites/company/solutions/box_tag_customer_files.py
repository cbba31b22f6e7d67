from .world import box, box_item

folders = [box_item("Customers")]
while folders:
    for item in box("GET", f"folders/{folders.pop()['id']}/items", fields="tags")["entries"]:
        if item["type"] == "folder":
            folders.append(item)
        elif item["type"] == "file":
            box("PUT", f"files/{item['id']}", {"tags": [*item["tags"], "customer-data"]})
