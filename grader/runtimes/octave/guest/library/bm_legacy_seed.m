function state = bm_legacy_seed(kind, seed)
  % rand('seed', n) and its kin.
  if any(strcmp(kind, {'double', 'single'}))
    bm_unsupported('a class as the only argument of rand');
  elseif nargin == 1
    state = rand('twister');
  elseif numel(seed) == numel(rand('twister'))
    rand('twister', seed);
  elseif ischar(seed)
    bm_reseed();
  else
    bm_reseed(seed);
  end
end
