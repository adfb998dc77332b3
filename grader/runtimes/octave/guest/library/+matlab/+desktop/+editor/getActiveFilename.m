function file = getActiveFilename()
  file = bm_state().entry;
end
