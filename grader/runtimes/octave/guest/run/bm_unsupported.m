function bm_unsupported(feature)
  error('Bellmark:unsupported', 'Octave cannot run this as MATLAB does: %s.', feature);
end
