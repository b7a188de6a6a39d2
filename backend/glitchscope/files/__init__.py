"""The tables, segment lists and folders that users bring. Nothing here touches the catalog."""
