"""The app: the only Streamlit, plotly and JavaScript in the project."""
