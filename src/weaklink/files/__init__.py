"""Reading and writing users' files; downloads; attachments."""
