"""One router to a resource. Every module here is served."""
