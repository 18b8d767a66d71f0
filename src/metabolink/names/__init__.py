"""From what people type to entities: compounds, diseases, genes and drugs."""
