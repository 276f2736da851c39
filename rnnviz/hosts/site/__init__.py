"""The Lesson as static files. Python computes every page ahead, and `site.js` picks one."""
