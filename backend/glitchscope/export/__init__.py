"""Files that the field's tools read, and the answers that come back from them."""
