"""The HTTPS server: all that knows aiohttp."""
