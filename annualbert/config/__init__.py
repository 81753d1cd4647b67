"""Settings, parsed once into typed objects."""
