"""Predicting each year of a labelled table from the labels and the model before it."""
