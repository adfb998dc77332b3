"""The languages that students write in: a host side and a small guest for each."""
