"""The API, the pages and the admin site, and what they share."""
