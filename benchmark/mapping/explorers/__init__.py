"""Two agents that explore a home in the same way: the `detector` baseline and the teacher.

They differ in their eyes, which say where in a picture each object is, and in how they reply.
"""
