"""Files that run inside a sandbox. The host only reads them, and they need nothing but their own runner."""
