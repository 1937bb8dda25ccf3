"""fastbn beside other libraries, on the same samples."""
