function document = getActive()
  document = struct('Filename', bm_state().entry);
end
