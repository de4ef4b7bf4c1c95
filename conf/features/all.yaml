# Every input and derived feature of the task.
names: all
