"""Jobs as rows in the catalog, and the messages that announce them to workers."""
