function y = nansum(varargin)
  y = bm_reduce('sum', varargin{:}, 'omitnan');
end
