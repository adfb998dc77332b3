function y = smoothdata(x, method, window)
  if nargin < 3 || ~strcmp(method, 'movmean')
    bm_unsupported('smoothdata, except with ''movmean'' and a window');
  end
  y = bm_movmean(x, window);
end
