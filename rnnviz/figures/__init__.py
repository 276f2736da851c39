"""A trace as a Plotly figure or as page elements. All of it is plain JSON data."""
