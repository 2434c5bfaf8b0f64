import './newest-dsh';
import '../agents/dsh-runtime.test';
