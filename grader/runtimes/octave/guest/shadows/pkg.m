function pkg(varargin)
  % Code that was written for Octave loads `statistics` for functions that the layer has.
end
