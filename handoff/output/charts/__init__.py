"""Plotly figures. static/js/charts.js draws them in the page's colours, and follows their links."""
