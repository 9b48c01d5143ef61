"""What the API and the console share: access, routers, errors and each request's state."""
