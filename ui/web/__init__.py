"""The Gradio pages, and the server that holds them with the API. See docs/web.md."""
