function bm_reseed(seed)
  % A seed may come from the clock, so only its place among the seeds seen so far is used: the same seed
  % restarts the same stream, and two runs agree. With no seed, a new stream starts.
  state = bm_state();
  if nargin == 0
    seed = NaN;
  end
  seed = sum(double(seed(:)));
  place = find(state.seeds == seed, 1);
  if isempty(place)
    state.seeds(end + 1) = seed;
    place = numel(state.seeds);
    bm_state(state);
  end
  key = [floor(state.seed / 65536); mod(state.seed, 65536); place];
  generators = {@rand, @randn, @rande, @randg, @randp};
  for k = 1:numel(generators)
    generators{k}('twister', [key; k]);
  end
end
