"""What an engineer uses: the command, the page and the web form."""
