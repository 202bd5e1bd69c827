"""The API, the pages and the admin site, and what they share."""

API_PREFIX = "/api/v1/"
