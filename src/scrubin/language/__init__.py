"""Text models behind one interface, and sentence embeddings."""
