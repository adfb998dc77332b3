function state = bm_state(changed)
  % The request and what the run has done so far. It is locked, so `clear all` leaves it alone.
  persistent kept;
  if nargin
    mlock();
    kept = changed;
  end
  state = kept;
end
