"""The commands that talk to a service. They are all that the students' client has."""
