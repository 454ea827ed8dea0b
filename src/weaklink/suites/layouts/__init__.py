"""Files of answers and grades, as `import` reads and `export` writes them."""
