print("Task 1 is here, and Task 2 was left out of the zip.")
