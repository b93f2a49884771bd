"""Tables and charts that several sections make in the same way."""
