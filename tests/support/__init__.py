"""What tests share: a scripted model server, stand-ins for providers, and small fixtures."""
