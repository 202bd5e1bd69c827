"""The web server, and what it decides before Django sees a request."""
