"""The parameters of each kind of job. They serve the command line, the API and the page's form."""
