"""The data that a page embeds. templates/scripts/ draws it in the browser."""
