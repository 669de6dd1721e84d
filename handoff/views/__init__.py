"""The pages: a folder for each feature, with a like-named one in templates/."""
