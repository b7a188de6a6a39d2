"""One router to a resource."""
