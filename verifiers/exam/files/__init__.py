"""Which of the changed files are the exam's and which are source, by what is declared."""
