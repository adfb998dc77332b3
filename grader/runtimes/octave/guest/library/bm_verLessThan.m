function yes = bm_verLessThan(varargin)
  % The layer stands in for a recent MATLAB.
  yes = false;
end
