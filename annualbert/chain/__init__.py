"""The chain of models: what is current, what the store holds, and what is published."""
