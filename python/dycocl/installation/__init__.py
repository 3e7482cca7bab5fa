"""Where gr-dycocl's parts lie, and whether they work.

Importing these modules takes the standard library alone, since anything else may be what is broken.
"""
