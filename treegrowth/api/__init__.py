"""What `import treegrowth as tg` offers. The commands are a thin layer over it."""
