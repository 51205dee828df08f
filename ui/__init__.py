"""Commands and pages: they parse, call the facade and display."""
