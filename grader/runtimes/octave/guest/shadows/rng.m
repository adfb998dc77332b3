function settings = rng(seed, varargin)
  if nargout || ~nargin
    settings = struct('Type', 'twister', 'Seed', 0, 'State', {{rand('twister'), randn('twister')}});
  end
  if ~nargin
    return
  elseif isstruct(seed)
    rand('twister', seed.State{1});
    randn('twister', seed.State{2});
  elseif strcmpi(seed, 'shuffle')
    bm_reseed();
  elseif ischar(seed)
    bm_reseed(0);
  else
    bm_reseed(seed);
  end
end
